# For a run without some of the Gemfile's gems. Those that only watch the tests get a stand-in, and so do those
# that a Rakefile loads for its other tasks. If the tests ask for any other, the report says so.
module AutoresearchDroppedGems
  NAMES = ENV["AUTORESEARCH_RUBY_DROPPED"].split
  WATCHERS = /\A(?:simplecov|coveralls|codecov|pry|byebug|debug\z|minitest.reporters)/
  STAND_INS = { "simplecov" => "SimpleCov", "coveralls" => "Coveralls", "codecov" => "Codecov" }.freeze

  # Takes any call, and has any constant.
  def self.stand_in
    Module.new do
      define_singleton_method(:const_missing) { |_| self }
      define_singleton_method(:method_missing) { |name, *| name.to_s.start_with?("to_") ? nil : self }
    end
  end

  def self.owner(path)
    parts = path.downcase.split(%r{[/-]}).map { |part| part.delete("_") }
    starts = (1..parts.size).map { |count| parts.first(count).join }
    NAMES.find { |name| [name, name.sub(/\Aruby-|[-_](?:ruby|rb|ng|reborn)\z/, "")].any? { |each| starts.include?(each.downcase.delete("_-")) } }
  end

  def self.stand_in_for(path)
    if path =~ WATCHERS && NAMES.any? { |name| name =~ WATCHERS }
      STAND_INS.each { |start, name| define(Object, name) if path.start_with?(start) }
      define(Object, "SimpleCov") if path.start_with?("coveralls")
      require("minitest") | define(Minitest, "Reporters") if path.start_with?("minitest")
    elsif !(name = owner(path))
      return false
    elsif File.basename($0) == "rake"
      Module.send(:define_method, :const_missing) { |_| AutoresearchDroppedGems.stand_in }
    else
      AutoresearchReporter.write("needed", names: [name])
      return false
    end
    true
  end

  def self.define(parent, name)
    parent.const_set(name, stand_in) unless parent.const_defined?(name, false)
  end

  module Require
    private

    def require(path)
      super
    rescue LoadError => error
      raise unless error.path == path && AutoresearchDroppedGems.stand_in_for(path)
      false
    end
  end

  # Bundler.require would have loaded them without being asked for any by name.
  module RequireAll
    def require(*)
      needed = NAMES.grep_v(WATCHERS).grep_v(/\A(?:rubocop|standard|yard|rdoc|rake|guard|benchmark)/)
      AutoresearchReporter.write("needed", names: needed) unless needed.empty? || File.basename($0) == "rake"
      super
    end
  end

  Object.send(:include, Require)
  Bundler::Runtime.send(:prepend, RequireAll) if defined?(Bundler::Runtime)
  TracePoint.new(:class) do |point|
    point.self.send(:prepend, RequireAll) if Module.instance_method(:name).bind(point.self).call == "Bundler::Runtime"
  end.enable
end

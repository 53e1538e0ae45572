# Runs `bundle install`. If that fails, it writes a Gemfile of those gems that the machine has, and says
# which it lacks. The gate decides whether a verdict can do without them.
require_relative "gems"

AutoresearchGems.use_own_folder
BUNDLE = [Gem.ruby, Gem.bin_path("bundler", "bundle")].freeze
exit if system(*BUNDLE, "install", "--retry", "1") || system(*BUNDLE, "install", "--local")

# Loading Bundler changes the environment.
environment = ENV.to_h
require "bundler"

class ReducedGemfile
  # Another version of these runs the same tests on the same code.
  TEST_TOOLS = /\A(?:bundler|rake|minitest|test-unit|rspec(?:-core|-expectations|-mocks)?)\z/

  def initialize(definition)
    @definition = definition
    locked = definition.locked_gems ? definition.locked_gems.specs : []
    @locked = locked.reject { |spec| own?(spec.source) }.group_by(&:name).transform_values(&:first)
    @lines, @dropped, @used = {}, [], []
    @lacking = @locked.values.reject { |spec| installed(spec.name, "= #{spec.version}") }.map { |spec| describe(spec) }
    definition.dependencies.select(&:should_include?).uniq(&:name).each { |dependency| add(dependency) }
  end

  def to_s
    abort "`bundle install` failed, though no gem is missing." if @lacking.empty?
    ["#" + JSON.generate("lacking" => @lacking.uniq, "dropped" => @dropped), *@lines.values, *pins, ""].join("\n")
  end

  private

  def own?(source)
    source.is_a?(Bundler::Source::Path) && !source.is_a?(Bundler::Source::Git)
  end

  def describe(spec)
    "#{spec.name} (#{spec.source.is_a?(Bundler::Source::Git) ? spec.source.revision : spec.version})"
  end

  def installed(name, *requirements)
    return if @locked[name] && @locked[name].source.is_a?(Bundler::Source::Git)
    Gem::Specification.find_all_by_name(name, *requirements).max_by(&:version)
  end

  # With all that it needs, each in the version that is locked.
  def available?(dependency, seen = [])
    return true if seen.include?(dependency.name) || dependency.name == "bundler"
    pin = @locked[dependency.name]
    spec = installed(dependency.name, *dependency.requirement.as_list, *(pin && "= #{pin.version}"))
    return false unless spec && spec.runtime_dependencies.all? { |needed| available?(needed, [*seen, dependency.name]) }
    @used << dependency.name
  end

  def add(dependency)
    name, from_git = dependency.name, dependency.source.is_a?(Bundler::Source::Git)
    options = { group: dependency.groups }
    options[:require] = dependency.autorequire if dependency.autorequire
    if own?(dependency.source)
      spec = dependency.source.specs.find { |each| each.name == name }
      missing = spec.runtime_dependencies.reject { |needed| available?(needed) || own_gem?(needed.name) }
      abort "#{name} needs #{missing.join(', ')}, which could not be installed." unless missing.empty?
      @lines[name] = "gem #{name.inspect}, **#{options.merge(path: dependency.source.path.to_s).inspect}"
    elsif !from_git && available?(dependency)
      @lines[name] = "gem #{name.inspect}, #{pinned(name) || dependency.requirement.as_list.inspect}, **#{options.inspect}"
    else
      @lacking << "#{name} (#{from_git ? dependency.source.ref : dependency.requirement})".sub(" (>= 0)", "") unless @locked[name]
      @lacking << name if @locked[name] && installed(name, "= #{@locked[name].version}")
      return @dropped << name unless name =~ TEST_TOOLS && installed(name)
      @lines[name] = "gem #{name.inspect}, **#{options.inspect}"
    end
  end

  def pinned(name)
    @locked[name] && @locked[name].version.to_s.inspect
  end

  def pins
    indirect = (@used.uniq - @lines.keys).select { |name| pinned(name) && !name.start_with?("rspec") }
    indirect.map { |name| "gem #{name.inspect}, #{pinned(name)}, require: false" }
  end

  def own_gem?(name)
    @definition.dependencies.any? { |dependency| dependency.name == name && own?(dependency.source) }
  end
end

reduced = ReducedGemfile.new(Bundler.definition).to_s
File.write(AutoresearchGems.reduced_gemfile, reduced)
ENV.replace(environment)
AutoresearchGems.use_reduced_gemfile
exec(*BUNDLE, "install", "--local")

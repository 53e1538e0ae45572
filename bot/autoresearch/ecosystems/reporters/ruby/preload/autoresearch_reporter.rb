# Loaded before anything else in each Ruby process of a run. It adds a line of JSON to the report for each result.
# A process whose failures are in the report exits with 0, so that rake goes on to its next task.
module AutoresearchReporter
  REPORT = ENV["AUTORESEARCH_RUBY_REPORT"]
  ONLY = ENV["AUTORESEARCH_RUBY_ONLY"].to_s.split("\n")
  PID = Process.pid
  # Opened at once, since tests replace File and its methods.
  OUTPUT = REPORT && File.open(REPORT, "ab").tap { |file| file.sync = true }

  class << self
    attr_reader :failed

    def json(value)
      return "[#{value.map { |each| json(each) }.join(',')}]" if value.is_a?(Array)
      text = value.to_s.dup.force_encoding("UTF-8").scrub
      '"' + text.gsub(/["\\\x00-\x1f]/) { |character| format("\\u%04x", character.ord) } + '"'
    end

    def write(event, fields = {})
      pairs = fields.merge(event: event).map { |name, value| "#{json(name)}:#{json(value)}" }
      OUTPUT.write("{#{pairs.join(',')}}\n") if Process.pid == PID
    end

    # False for a runner that a test itself starts, in this process or in another.
    def start
      return false if @started
      ENV.delete("AUTORESEARCH_RUBY_REPORT")
      ENV["RUBYOPT"] = ENV["RUBYOPT"].to_s.sub(/ ?-rautoresearch_reporter/, "")
      write("start")
      @started = true
    end

    def describe(error)
      { message: "#{error.class}: #{error.message}", trace: Array(error.backtrace).first(60).join("\n") }
    end

    def result(outcome, names, file, fields = {})
      @failed ||= outcome == "fail"
      write(outcome, fields.merge(names: names, file: file))
    end

    def file_of(klass, name)
      Array(klass.instance_method(name).source_location).first
    rescue NameError
      nil
    end

    def note_exit(error)
      write("error", describe(error)) if error && !error.is_a?(SystemExit)
    end
  end

  module ForRSpec
    def start(expected, *)
      @autoresearch_left = expected if AutoresearchReporter.start
      RSpec.configuration.force(fail_fast: false, dry_run: false, failure_exit_code: 0, error_exit_code: 1) if @autoresearch_left
      super
    end

    def example_finished(example)
      if @autoresearch_left
        @autoresearch_left -= 1
        data, status = example.metadata, example.execution_result.status
        names = example.example_group.parent_groups.reverse.map(&:description)
        # RSpec makes up a description from the last matcher that ran, so it would vary with the outcome.
        names << (data[:description_args].empty? ? autoresearch_source(data) : example.description)
        fields = status == :failed ? AutoresearchReporter.describe(example.execution_result.exception) : {}
        outcome = { passed: "pass", failed: "fail" }.fetch(status, "skip")
        AutoresearchReporter.result(outcome, names, data[:rerun_file_path], fields.merge(place: data[:scoped_id]))
      end
      super
    end

    def notify_non_example_exception(error, context)
      AutoresearchReporter.write("error", AutoresearchReporter.describe(error)) if equal?(RSpec.configuration.reporter)
      super
    end

    def finish
      AutoresearchReporter.write("finish") if @autoresearch_left && @autoresearch_left <= 0
      super
    end

    def autoresearch_source(data)
      data[:block] ? RSpec.world.source_from_file(data[:absolute_file_path]).lines[data[:line_number] - 1].strip : "example"
    rescue StandardError
      "example"
    end
  end

  module ForMinitest
    def run(*)
      return super unless (@autoresearch = AutoresearchReporter.start)
      passed = super
      AutoresearchReporter.write("finish")
      passed || !!AutoresearchReporter.failed
    end

    # Plugins replace the reporters that they find, so ours comes after them.
    def init_plugins(options)
      options[:fail_fast] = false
      super
      return unless @autoresearch && !@autoresearch_reporter
      reporter.reporters.unshift(@autoresearch_reporter = ForMinitest.reporter)
      return if ONLY.empty?
      names = ONLY.map { |test| Regexp.escape(test).sub(/\\#(?!test_)(?!.*\\#test_)/) { |mark| "#{mark}(?:test_\\d+_)?" } }
      options[:filter] = options[:include] = "/^(?:#{names.join('|')})$/"
    end

    def self.reporter
      Class.new(Minitest::AbstractReporter) do
        attr_accessor :io

        def record(result)
          is_copy = result.respond_to?(:klass)
          group = is_copy ? result.klass : result.class.name
          file = is_copy ? Array(result.source_location).first : AutoresearchReporter.file_of(result.class, result.name)
          outcome = result.skipped? ? "skip" : result.passed? ? "pass" : "fail"
          error = result.failure.respond_to?(:error) ? result.failure.error : result.failure
          # A spec's number is its position, which any new spec above it changes.
          names = [group, result.name.to_s.sub(/\Atest_\d{4}_/, "")]
          fields = outcome == "fail" ? AutoresearchReporter.describe(error) : {}
          AutoresearchReporter.result(outcome, names, file, fields.merge(place: result.name))
        end
      end.new
    end
  end

  module ForTestUnit
    def run(*)
      return super unless AutoresearchReporter.start
      faults = []
      add_listener(Test::Unit::TestResult::FAULT) { |fault| faults << fault }
      add_listener(Test::Unit::TestCase::FINISHED_OBJECT) { |test| ForTestUnit.record(test, faults.slice!(0..-1)) }
      result = super
      faults.select(&:critical?).each { |fault| AutoresearchReporter.write("error", message: fault.long_display) }
      AutoresearchReporter.write("finish")
      result.define_singleton_method(:passed?) { true }
      result
    end

    def self.record(test, faults)
      skips, failures = faults.reject { |fault| fault.label == "Notification" }.partition { |fault| %w[Omission Pending].include?(fault.label) }
      outcome = failures.any? ? "fail" : skips.any? ? "skip" : "pass"
      fields = failures.any? ? { message: failures.first.message, trace: failures.first.location.join("\n") } : {}
      name = test.respond_to?(:local_name) ? test.local_name : test.method_name
      file = AutoresearchReporter.file_of(test.class, test.method_name)
      AutoresearchReporter.result(outcome, [test.class.name, name.sub(/\Atest: /, "")], file, fields)
    end
  end

  if REPORT
    # The project chooses the version of each, and when to load it.
    name_of = Module.instance_method(:name)
    TracePoint.new(:class) do |point|
      case name_of.bind(point.self).call
      when "RSpec::Core::Reporter" then point.self.send(:prepend, ForRSpec)
      when "Minitest" then point.self.singleton_class.send(:prepend, ForMinitest)
      when "Test::Unit::UI::TestRunnerMediator" then point.self.send(:prepend, ForTestUnit)
      end
    end.enable
    at_exit { AutoresearchReporter.note_exit($!) }
    require_relative "autoresearch_dropped_gems" unless ENV["AUTORESEARCH_RUBY_DROPPED"].to_s.empty?
  end
end

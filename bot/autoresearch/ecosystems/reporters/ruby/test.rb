# Usage: ruby test.rb REPORT [--only TEST]... PROGRAM [ARGUMENT]...
# Runs the program in the project's bundle, and has RSpec, minitest and test-unit write their results to REPORT.
require_relative "gems"

settings = { "report" => File.expand_path(ARGV.shift), "only" => [] }
settings["only"] << ARGV.shift(2).last while ARGV.first == "--only"
program, *arguments = ARGV
AutoresearchGems.use_own_folder
if AutoresearchGems.gemfile && (lacking = AutoresearchGems.lacking)
  settings.update(JSON.parse(lacking))
  AutoresearchGems.use_reduced_gemfile
end
File.open(settings["report"], "a") { |file| file.puts JSON.generate("event" => "bundle", "names" => settings.fetch("lacking", [])) }

# The reporter cannot load JSON: that would choose its version before Bundler does.
ENV["AUTORESEARCH_RUBY_REPORT"] = settings["report"]
ENV["AUTORESEARCH_RUBY_ONLY"] = settings["only"].join("\n")
ENV["AUTORESEARCH_RUBY_DROPPED"] = settings.fetch("dropped", []).join(" ")
ENV["RUBYLIB"] = [__dir__ + "/preload", *ENV["RUBYLIB"]].join(File::PATH_SEPARATOR)
ENV["RUBYOPT"] = "#{ENV['RUBYOPT']} -rautoresearch_reporter".strip
# Spring would leave a server behind, with the code that it has loaded.
ENV["DISABLE_SPRING"] = "1"

command = program == "ruby" ? [] : [program]
if (owner = { "rspec" => "rspec-core", "rake" => "rake" }[program])
  # A gem's program need not be on PATH.
  command = ["-e", "$0 = #{program.inspect}; load Gem.bin_path(#{owner.inspect}, $0)", "--"]
end
bundler = AutoresearchGems.gemfile ? [Gem.ruby, Gem.bin_path("bundler", "bundle"), "exec"] : []
exec(*bundler, Gem.ruby, *command, *arguments)

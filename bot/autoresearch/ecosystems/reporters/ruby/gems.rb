# Where a checkout keeps its gems, and what is known of those that could not be installed.
require "json"

module AutoresearchGems
  HOME = File.join(ENV.fetch("AUTORESEARCH_TOOLS"), "gems")
  REDUCED = ".autoresearch.gemfile"

  # Gems are installed beside the checkout. The machine's own can still be used.
  def self.use_own_folder
    ENV["GEM_PATH"] = [HOME, *Gem.path].join(File::PATH_SEPARATOR)
    ENV["GEM_HOME"] = HOME
    Gem.clear_paths
    ENV["PATH"] = [File.join(HOME, "bin"), ENV["PATH"]].join(File::PATH_SEPARATOR)
  end

  def self.gemfile
    folder = Dir.pwd
    until (found = %w[Gemfile gems.rb].map { |name| File.join(folder, name) }.find { |path| File.file?(path) })
      return if File.exist?(File.join(folder, ".git")) || folder == File.dirname(folder)
      folder = File.dirname(folder)
    end
    found
  end

  def self.reduced_gemfile
    File.join(File.dirname(gemfile), REDUCED)
  end

  def self.use_reduced_gemfile
    ENV.delete_if { |name, _| name.start_with?("BUNDLE_") }
    ENV.update("BUNDLE_GEMFILE" => reduced_gemfile, "BUNDLE_IGNORE_CONFIG" => "1")
  end

  # Its first line says what it lacks.
  def self.lacking
    File.file?(reduced_gemfile) ? File.foreach(reduced_gemfile).first[1..-1] : nil
  end
end

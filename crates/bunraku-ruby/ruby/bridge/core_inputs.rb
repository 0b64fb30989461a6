# frozen_string_literal: true

module Bunraku
  # The methods of Ruby's core classes that are watched.
  module Inputs
    # The class methods of `File` that look at no file.
    LEXICAL = %i[absolute_path absolute_path? basename dirname expand_path extname fnmatch fnmatch? join path
                 split].freeze

    by_kind = %i[exist? exists? file? directory?]
    by_content = %i[size size? zero? empty? readable? readable_real?]
    writing = %i[delete unlink rename symlink link chmod chown truncate utime]
    [File, FileTest].each do |tests|
      others = tests.singleton_methods(false) - by_kind - by_content - writing - LEXICAL - %i[open]
      watch(tests.singleton_class, by_kind) { |(path)| read(:kind, path) }
      watch(tests.singleton_class, by_content) { |(path)| read(:content, path) }
      watch_volatile tests.singleton_class, METADATA, others
    end
    watch_volatile File, METADATA, %i[stat lstat mtime atime ctime birthtime]
    watch_volatile File::Stat, METADATA, %i[initialize]
    watch_volatile File.singleton_class, WRITING, writing
    watch(IO, %i[reopen]) { |arguments| opened(*arguments) unless arguments.first.is_a?(IO) }
    watch(File, %i[initialize]) { |arguments| opened(*arguments) }
    watch(IO.singleton_class, %i[read binread readlines foreach copy_stream]) { |(path)| read(:content, path) }
    watch_volatile IO.singleton_class, WRITING, %i[write binwrite sysopen copy_stream]
    watch(IO.singleton_class, %i[popen]) { unpin(PROCESS) }

    watch(Dir.singleton_class, %i[exist? exists?]) { |(path)| read(:kind, path) }
    watch(Dir.singleton_class, %i[entries children each_child foreach empty? open new]) { |(path)| listed(path) }
    watch(Dir.singleton_class, %i[glob []]) do |arguments|
      base = arguments.grep(Hash).first&.fetch(:base, nil)
      Bunraku.volatile('a glob with flags') if arguments.grep(Integer).any?(&:positive?)
      arguments.flatten.grep_v(Hash).grep_v(Integer).map { |pattern| File.path(pattern) }.each do |pattern|
        globbed(pattern.start_with?('/') ? pattern : File.join(*base&.to_s, pattern))
      end
    end
    watch_volatile Dir.singleton_class, WRITING, %i[mkdir rmdir delete unlink]
    watch_volatile Dir.singleton_class, 'the working folder', %i[pwd getwd chdir home]

    by_name = %i[[] fetch key? has_key? include? member?]
    watch(ENV.singleton_class, by_name) { |(name)| Bunraku.observe(:environment, name.to_s) }
    watch_volatile ENV.singleton_class, 'the environment', ENV.singleton_methods(false) - by_name

    watch_volatile Time.singleton_class, CLOCK, %i[now]
    watch(Time, %i[initialize]) { |(year)| Bunraku.volatile(CLOCK) if year.nil? || year.is_a?(Hash) }
    watch_volatile Process.singleton_class, CLOCK, %i[clock_gettime times]
    watch(Process.singleton_class, %i[spawn fork exec]) { unpin(PROCESS) }
    watch_volatile Process.singleton_class, PROCESS, %i[pid ppid uid euid gid egid]

    # `rand` is repeatable between a call's own `srand(seed)` and its restoring of the earlier seed.
    module Seeding
      def srand(*seed)
        call = Call.current
        earlier = super
        restores = seed.empty? || seed.first == call&.seeded
        call&.seeded = restores ? nil : call.seeded || earlier
        earlier
      end
    end

    unseeded = proc { Bunraku.volatile(RANDOM) unless Call.current&.seeded }
    Object.prepend(Seeding.dup.tap { |copy| copy.send(:private, :srand) })
    [Kernel, Random].each { |owner| owner.singleton_class.prepend(Seeding) }
    [Object, Kernel.singleton_class].each do |kernel|
      watch(kernel, %i[rand], &unseeded)
      watch_volatile kernel, METADATA, %i[test]
      watch(kernel, %i[` system spawn fork exec]) { unpin(PROCESS) }
      watch(kernel, %i[open]) { |all| all.first.to_s.start_with?('|') ? unpin(PROCESS) : opened(*all) }
    end
    watch(Random.singleton_class, %i[rand bytes random_number], &unseeded)
    watch_volatile Random.singleton_class, RANDOM, %i[new_seed urandom seed]
    watch(Random, %i[initialize]) { |seed| Bunraku.volatile(RANDOM) if seed.empty? }
    watch(Array, %i[shuffle shuffle! sample]) do |arguments|
      unseeded.call unless arguments.grep(Hash).any? { |options| options[:random].is_a?(Random) }
    end
  end
end

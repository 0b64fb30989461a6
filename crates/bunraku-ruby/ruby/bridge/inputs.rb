# frozen_string_literal: true

module Bunraku
  # Watches Ruby's ways out of a call: files, the environment, the clock, randomness, processes and the network.
  module Inputs
    WILDCARD = /[*?\[{]/.freeze
    PROCESS = 'a subprocess'
    RANDOM = 'randomness'
    NETWORK = 'the network'
    CLOCK = 'the clock'
    WRITING = 'a change to files'

    # Volatile class methods of the standard library, watched once their class is loaded.
    LIBRARY = {
      'Date' => [CLOCK, %i[today]],
      'DateTime' => [CLOCK, %i[now]],
      'BasicSocket' => [NETWORK, %i[new open for_fd]],
      'IPSocket' => [NETWORK, %i[getaddress]],
      'TCPSocket' => [NETWORK, %i[gethostbyname]],
      'Socket' => [NETWORK, %i[gethostname getaddrinfo gethostbyname gethostbyaddr getnameinfo getifaddrs
                               ip_address_list getservbyname getservbyport sockaddr_in pack_sockaddr_in]],
      'Addrinfo' => [NETWORK, %i[getaddrinfo ip tcp udp]],
      'Resolv' => [NETWORK, %i[new getaddress getaddresses getname getnames each_address each_name]],
      'Etc' => ["the system's accounts", %i[getlogin getpwnam getpwuid getgrnam getgrgid passwd group uname
                                            getpwent getgrent]],
      'SecureRandom' => [RANDOM, %i[bytes gen_random]],
      'OpenSSL::Random' => [RANDOM, %i[random_bytes pseudo_bytes]]
    }.freeze

    @unwatched = LIBRARY.dup

    class << self
      # Calls the block with the arguments of each of the methods, before the method runs.
      def watch(target, names, &observer)
        spy = Module.new
        names.each do |name|
          hidden = target.private_method_defined?(name)
          next unless hidden || target.method_defined?(name)

          define_spy(spy, name, observer)
          spy.send(:private, name) if hidden
        end
        target.prepend(spy)
      end

      def watch_volatile(target, cause, names)
        watch(target, names) { Bunraku.volatile(cause) }
      end

      def watch_loaded_library
        @unwatched.delete_if do |name, (cause, methods)|
          target = loaded_constant(name)
          watch_volatile(target.singleton_class, cause, methods) if target
        end
        watch_yaml unless @registrar
        watch_etc unless @etc
      end

      # The worker keeps to one core, which neither its count of cores nor a subprocess's may show.
      def unpin(cause)
        Bunraku.volatile(cause)
        Worker.session[:unpinned] ||= [Call.current.ask_aside(:unpin)] if Call.current
      end

      def read(question, path)
        return unless path.is_a?(String) || path.respond_to?(:to_path)

        path = File.path(path)
        return Bunraku.volatile("the path #{path.inspect}") unless path.start_with?('/') && path.valid_encoding?
        return Bunraku.volatile(path) if path.start_with?('/dev/', '/proc/', '/sys/')

        Bunraku.observe(question, path.dup)
      end

      def opened(path, mode = nil, options = nil, *)
        mode = [mode, options].grep(Hash).first&.fetch(:mode, nil) || mode
        writes = mode.is_a?(Integer) ? mode.anybits?(File::WRONLY | File::RDWR) : /\A[wa]|\+/.match?(mode.to_s[0, 3])
        writes ? Bunraku.volatile(WRITING) : read(:content, path)
      end

      def listed(path)
        read(:kind, path)
        read(:listing, path)
      end

      # A glob depends on the listing of every folder that it looks into.
      def globbed(pattern)
        return read(:kind, pattern) unless WILDCARD.match?(pattern)
        return Bunraku.volatile("the pattern #{pattern}") if %r{\A[^/]|\{[^\}]*/|\\|/\.\./}.match?(pattern)

        parts = pattern.split('/')
        (parts.index { |part| WILDCARD.match?(part) }...parts.size).each do |depth|
          folders("#{parts.first(depth).join('/')}/").each { |folder| listed(folder.sub(%r{(?<=.)/\z}, '')) }
        end
      end

      private

      # YAML writes an object that it meets twice as an alias.
      def watch_yaml
        @registrar = loaded_constant('Psych::Visitors::YAMLTree::Registrar')
        watch(@registrar, %i[id_for]) { Bunraku.ask(:identity) } if @registrar
      end

      def watch_etc
        @etc = loaded_constant('Etc')
        watch(@etc.singleton_class, %i[nprocessors]) { unpin('the number of cores') } if @etc
      end

      def define_spy(spy, name, observer)
        spy.define_method(name) do |*arguments, &block|
          observer.call(arguments)
          super(*arguments, &block)
        end
        spy.send(:ruby2_keywords, name)
      end

      def folders(pattern)
        WILDCARD.match?(pattern) ? Call.current.hidden { Dir.glob(pattern) } : [pattern]
      end

      def loaded_constant(name)
        name.split('::').reduce(Object) do |owner, part|
          break if owner.autoload?(part) || !owner.const_defined?(part, false)

          owner.const_get(part, false)
        end
      end
    end

    [File.singleton_class, FileTest.singleton_class].each do |tests|
      watch(tests, %i[exist? exists? file? directory? realpath]) { |(path)| read(:kind, path) }
      watch(tests, %i[size size? zero? empty? readable? readable_real?]) { |(path)| read(:content, path) }
      watch_volatile tests, "a file's metadata",
                     %i[stat lstat mtime atime ctime birthtime ftype symlink? readlink executable? writable? owned?
                        executable_real? writable_real? world_readable? world_writable? identical? socket? pipe?]
    end
    watch_volatile File, "a file's metadata", %i[stat lstat mtime atime ctime birthtime]
    watch_volatile File::Stat, "a file's metadata", %i[initialize]
    watch_volatile File.singleton_class, WRITING, %i[delete unlink rename symlink link chmod chown truncate utime]
    watch(File, %i[initialize]) { |arguments| opened(*arguments) }
    watch(IO.singleton_class, %i[read binread readlines foreach copy_stream]) { |(path)| read(:content, path) }
    watch_volatile IO.singleton_class, WRITING, %i[write binwrite sysopen copy_stream]
    watch(IO.singleton_class, %i[popen]) { unpin(PROCESS) }

    watch(Dir.singleton_class, %i[exist? exists?]) { |(path)| read(:kind, path) }
    watch(Dir.singleton_class, %i[entries children each_child foreach empty? open new]) { |(path)| listed(path) }
    watch(Dir.singleton_class, %i[glob []]) do |arguments|
      base = arguments.grep(Hash).first&.fetch(:base, nil)
      Bunraku.volatile('a glob with flags') if arguments.grep(Integer).any?(&:positive?)
      arguments.flatten.grep_v(Hash).grep_v(Integer).each { |pattern| globbed(File.join(*base&.to_s, pattern)) }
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
      watch(kernel, %i[` system spawn fork exec]) { unpin(PROCESS) }
      watch(kernel, %i[open]) { |all| all.first.to_s.start_with?('|') ? unpin(PROCESS) : opened(*all) }
    end
    watch(Random.singleton_class, %i[rand bytes random_number], &unseeded)
    watch_volatile Random.singleton_class, RANDOM, %i[new_seed urandom seed]
    watch(Random, %i[initialize]) { |seed| Bunraku.volatile(RANDOM) if seed.empty? }
    watch(Array, %i[shuffle shuffle! sample]) { |all| unseeded.call unless all.last.is_a?(Hash) }
  end
end

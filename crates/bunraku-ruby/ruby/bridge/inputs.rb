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
    METADATA = "a file's metadata"
    OPENING = 'a file that a library opens'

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
      'Zlib::GzipReader' => [OPENING, %i[open]],
      'Zlib::GzipWriter' => [WRITING, %i[open]],
      'OpenSSL::Config' => [OPENING, %i[new load]],
      'OpenSSL::X509::Store' => [OPENING, %i[new]],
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
        return if Call.current&.hidden?
        return listed(File.dirname(pattern)).then { read(:kind, pattern) } unless WILDCARD.match?(pattern)
        return Bunraku.volatile("the pattern #{pattern}") if %r{\A[^/]|\{[^\}]*/|\\|/\.\./}.match?(pattern)

        parts = pattern.split('/', -1)
        (parts.index { |part| WILDCARD.match?(part) }...parts.size).each do |depth|
          folders("#{parts.first(depth).join('/')}/").each { |folder| listed(folder.sub(%r{(?<=.)/\z}, '')) }
        end
      end

      private

      # YAML writes an object that it meets twice as an alias.
      def watch_yaml
        @registrar = loaded_constant('Psych::Visitors::YAMLTree::Registrar')
        watch(@registrar, %i[id_for]) { Bunraku.observe(:identity) } if @registrar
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
  end
end

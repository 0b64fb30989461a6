# frozen_string_literal: true

module Bunraku
  # What a file's text tells of its behaviour. Erring towards "yes" only costs time.
  module Source
    COMMENT = /^\s*#(?!\{).*/.freeze
    DOCUMENTATION = /(?:\bdoc:|:doc\s*=>|@doc\s*=|\bdesc)\s*
                     <<[-~]?['"]?(?<end>\w+)(?<rest>[^\n]*\n).*?^\s*\k<end>$/mx.freeze
    GLOBAL = /\$(?!std|LOAD_PATH|CHILD_STATUS|VERBOSE)[a-zA-Z_]\w*/.freeze
    SHARED_STATE = Regexp.union(
      /@@\w/, /\bThread\.current\b/, /\b(?:const|class_variable)_set\b/, /\b(?:class|module)_(?:eval|exec)\b/,
      /\bdefine_(?:singleton_)?method\b/
    )
    # Changes to classes that other code uses too.
    PATCH = Regexp.union(
      /\.(?:prepend|include|send\(:(?:prepend|include),)[ (]+[A-Z]/,
      /(?<![\w:])(?:::)?(?!Puppet)[A-Z][\w:]*\.(?:class|module)_eval\b/,
      /^\s*(?:class|module)\s+(?:::)?(?:Array|Comparable|Enumerable|FalseClass|File|Float|Hash|IPAddr|Integer|Kernel|
        NilClass|Numeric|Object|Psych|Regexp|Resolv|String|Symbol|Time|TrueClass|URI)\b/x
    )
    MARKS = %i[stateful patch code].freeze
    OWN_STATE = Regexp.union(
      %r{@\w+\s*(?:\|\||&&|[-+*/|&])?=(?![=~>])}, /^\s*@\w+\s*,.*=/, /\binstance_variable_set\b/,
      /\battr_(?:accessor|writer)\b/, /\bSingleton\b/
    )
    CONSTANT = /^\s*(?:\w*::)*[A-Z]\w*\s*(?:\|\|)?=(?![=~>])\s*(.*)$/.freeze
    UNCHANGING = %r{\A(?:[\d:/]|%r|(?:'[^']*'|"[^"]*"|(?:%[wi])?.[^\[\{]*)\.freeze\s*\z)}.freeze
    # An object's own variables outlive a call only if the object does, which the other patterns tell.
    CONSTRUCTOR = /^( *)def initialize\b.*?^\1end$/m.freeze
    EQUALITY = /^( *)def (?:hash\b|eql\?|==).*?^\1end$/m.freeze
    # These differ from one process to the next.
    UNSTABLE = Regexp.union(
      /\.(?:hash|object_id|__id__)\b(?![:?!(])/, /\bOpenSSL::(?:PKey|PKCS7\.encrypt|BN\.(?:rand|generate))/
    )

    class << self
      # `ruby` is the whole program of which `text` is the code. A template's instance variables are no state, as
      # they last for one rendering.
      def review(path, text, ruby = text)
        code = code_of(text)
        unstable = code.gsub(EQUALITY, '')[UNSTABLE]
        Bunraku.volatile(unstable) if unstable
        Bunraku.observe(:patch, path) if PATCH.match?(code)
        stateful = SHARED_STATE.match?(code) || globals?(code, ruby) || (ruby.equal?(text) && own_state?(text, code))
        Bunraku.observe(:stateful, path) if stateful
        lends = Borrowing.note(path, code)
        Bunraku.observe(:loaded, path) if lends && ruby.equal?(text)
      end

      # Without comments, and without the here documents that only hold documentation.
      def code_of(text)
        code = text.scrub.gsub(DOCUMENTATION) { |found| found.include?('#{') ? found : Regexp.last_match(:rest) }
        code.gsub(COMMENT, '')
      end

      private

      # Such a word is most often in a string, which only the compiled code tells.
      def globals?(code, ruby)
        return false unless GLOBAL.match?(code)

        RubyVM::InstructionSequence.compile(ruby).to_a.flatten.each_cons(2).any? do |operation, name|
          %i[getglobal setglobal].include?(operation) && GLOBAL.match?(name.to_s)
        end
      rescue SyntaxError
        true
      end

      def own_state?(text, code)
        return true if code.scan(CONSTANT).any? { |(value)| !UNCHANGING.match?(value) }

        OWN_STATE.match?(code) && OWN_STATE.match?(code_of(PlainObjects.without_methods(text)).gsub(CONSTRUCTOR, ''))
      end
    end
  end
end

# frozen_string_literal: true

module Bunraku
  # What a file's text tells of its behaviour. Erring towards "yes" only costs time.
  #
  # Ruby tries a pattern at every position if it starts with `^`, or with one of several kinds of thing. So code here
  # starts with a line break, and some patterns are lists.
  module Source
    COMMENT = /\n\s*#(?!\{).*/.freeze
    DOCUMENTATION = /(?:\bdoc:|:doc\s*=>|@doc\s*=|\bdesc)\s*
                     <<[-~]?['"]?(?<end>\w+)(?<rest>[^\n]*\n).*?^\s*\k<end>$/mx.freeze
    GLOBAL = /\$(?!std(?:in|out|err)\b|LOAD_PATH|CHILD_STATUS|VERBOSE)[a-zA-Z_]\w*/.freeze
    # Other files reach these by the same name.
    SHARED_VARIABLE = /@@\w+|\bThread\.current\b/.freeze
    REDEFINING = /\b(?:(?:const|class_variable)_set|(?:class|module)_(?:eval|exec)|
                  define_(?:singleton_)?method)\b/x.freeze
    # Changes to classes that other code uses too.
    PATCHES = [
      /\.(?:prepend|include|send\(:(?:prepend|include),)[ (]+(?:::)?[A-Z]/,
      /(?<![\w:])(?:::)?(?!Puppet)[A-Z][\w:]*\.(?:singleton_class\.)?(?:\w*send[ (]+:)?
        (?:(?:class|module)_(?:eval|exec)|(?:alias|define|define_singleton)_method)\b/x,
      /\n\s*(?:class|module)\s+(?:::)?(?:Array|Comparable|Enumerable|FalseClass|File|Float|Hash|IPAddr|Integer|Kernel|
        NilClass|Numeric|Object|Psych|Regexp|Resolv|String|Symbol|Time|TrueClass|URI)\b/x
    ].freeze
    OWN_STATE = [
      %r{@\w+\s*(?:\|\||&&|[-+*/|&])?=(?![=~>])}, /\n\s*@\w+\s*,.*=/,
      /\b(?:instance_variable_set|attr_accessor|attr_writer|Singleton)\b/
    ].freeze
    # These reach instance variables without showing whose.
    HIDDEN_HOLDER = /\b(?:attr_|instance_(?:eval|exec|variable)|Singleton\b)/.freeze
    LOAD_PATH = /\$(?:LOAD_PATH\b|:)/.freeze
    INSTANCE_VARIABLE = /(?<![\w@])@[a-zA-Z_]/.freeze
    CONSTANT = /[\n;]\s*(?:\w*::)*[A-Z]\w*\s*(?:\|\|)?=(?![=~>])\s*([^;\n]*)/.freeze
    UNCHANGING = %r{\A(?:[\d/]|:(?!:)|%r|(?:'[^']*'|"[^"]*"|(?!.*\.new\b)(?:%[wi])?.[^\[\{]*)\.freeze\s*\z)}.freeze
    EQUALITY = /^( *)def (?:hash\b|eql\?|==)[^;\n]*\n.*?^\1end\b/m.freeze
    # Most of it is for the agent, and it runs again only for code that has asked for the type.
    TYPE_BODY = /^( *)(?=\S)[^\n]*\bnewtype\b[^\n]*\bdo\b.*?^\1end\b/m.freeze
    # Such a constant is there only if the type was loaded before.
    OTHER_TYPE = /(?<!['"])Puppet::Type::(?!File\b)[A-Z]/.freeze
    # These differ from one process to the next.
    UNSTABLE = Regexp.union(
      /\.(?:hash|object_id|__id__)\b(?![:?!(])/, /\bOpenSSL::(?:PKey|PKCS7\.encrypt|BN\.(?:rand|generate))/
    )

    class << self
      # `ruby` is the whole program of which `text` is the code, and `way` how it was loaded. A template has no way,
      # and its instance variables are no state, as they last for one rendering. Tells whether other code may
      # count on it.
      def review(path, text, ruby: text, way: nil)
        code = code_of(text)
        review_calls(path, text, code, way, review_reach(path, code, ruby))
        Borrowing.note(path, code) || LOAD_PATH.match?(code)
      end

      def review_type(path, text)
        code = code_of(text)
        outside = code.gsub(TYPE_BODY, '')
        review_calls(path, outside, outside, 'run', review_reach(path, code, text))
        Borrowing.note(path, code) || LOAD_PATH.match?(code)
      end

      # Without comments, and without the here documents that only hold documentation.
      def code_of(text)
        code = text.scrub.gsub(DOCUMENTATION) { |found| found.include?('#{') ? found : Regexp.last_match(:rest) }
        "\n#{code}".gsub(COMMENT, "\n")
      end

      private

      def any?(patterns, code)
        patterns.any? { |pattern| pattern.match?(code) }
      end

      # What the code shares with other files. Tells whether that includes variables.
      def review_reach(path, code, ruby)
        Bunraku.observe(:patch, path) if any?(PATCHES, code)
        Bunraku.observe(:unrepeatable) if OTHER_TYPE.match?(code)
        shared_variables(code, ruby).each { |name| Bunraku.observe(:stateful, name) }.any?
      rescue SyntaxError
        true
      end

      def review_calls(path, text, code, way, shares_variables)
        unstable = code.gsub(EQUALITY, '')[UNSTABLE]
        Bunraku.volatile(unstable) if unstable
        return Bunraku.observe(:stateful, path) if shares_variables || lasting_state?(text, code, way)

        review_instance_variables(path, text, code, way) if way
      rescue SyntaxError
        Bunraku.observe(:stateful, path)
      end

      def lasting_state?(text, code, way)
        return true if REDEFINING.match?(code)
        return LOAD_PATH.match?(code) unless way

        changeable_constant?(code) || (LOAD_PATH.match?(code) && Holders.new(text).load_path_in_call?)
      end

      # State that lasts for one node is observed without its file.
      def review_instance_variables(path, text, code, way)
        if own_state?(text, code)
          Bunraku.observe(:stateful, (path if way == 'run' || other_holder?(text, code)))
        elsif way.start_with?('legacy') && uses?(code, text, INSTANCE_VARIABLE, %i[getinstancevariable])
          Bunraku.observe(:stateful, nil)
        end
      end

      def other_holder?(text, code)
        HIDDEN_HOLDER.match?(code) || !Holders.new(text).only_the_function?
      end

      def shared_variables(code, ruby)
        code.scan(SHARED_VARIABLE) | (uses?(code, ruby, GLOBAL, %i[getglobal setglobal]) ? code.scan(GLOBAL) : [])
      end

      # Such a word is most often in a string, which only the compiled code tells.
      def uses?(code, ruby, variable, operations)
        return false unless variable.match?(code)

        RubyVM::InstructionSequence.compile(ruby).to_a.flatten.each_cons(2).any? do |operation, name|
          operations.include?(operation) && variable.match?(name.to_s)
        end
      end

      def changeable_constant?(code)
        code.scan(CONSTANT).any? { |(value)| !UNCHANGING.match?(value) }
      end

      def own_state?(text, code)
        any?(OWN_STATE, code) && any?(OWN_STATE, code_of(PlainObjects.without_methods(text)))
      end
    end
  end
end

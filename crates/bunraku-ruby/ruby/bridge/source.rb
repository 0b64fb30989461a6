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
    # In a function's file, what may have instance variables besides the function or its scope.
    OTHER_HOLDERS = /\bclass\b(?<!\.class)|\bmodule\s+(?!Puppet\b|Parser\b|Functions\b)|\bdef\s+\S+\.|instance_/.freeze
    INSTANCE_VARIABLE = /(?<![\w@])@[a-zA-Z_]/.freeze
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
      # `ruby` is the whole program of which `text` is the code, and `way` how it was loaded. A template has no way,
      # and its instance variables are no state, as they last for one rendering. Tells whether it defines constants.
      def review(path, text, ruby: text, way: nil)
        code = code_of(text)
        unstable = code.gsub(EQUALITY, '')[UNSTABLE]
        Bunraku.volatile(unstable) if unstable
        Bunraku.observe(:patch, path) if PATCH.match?(code)
        review_state(path, text, code, ruby, way)
        Borrowing.note(path, code)
      end

      # Without comments, and without the here documents that only hold documentation.
      def code_of(text)
        code = text.scrub.gsub(DOCUMENTATION) { |found| found.include?('#{') ? found : Regexp.last_match(:rest) }
        code.gsub(COMMENT, '')
      end

      private

      def review_state(path, text, code, ruby, way)
        return Bunraku.observe(:stateful, path) if shared_state?(code, ruby) || (way && changeable_constant?(code))

        review_instance_variables(path, text, code, way) if way
      end

      # State that lasts for one node is observed without its file.
      def review_instance_variables(path, text, code, way)
        if own_state?(text, code)
          Bunraku.observe(:stateful, (path if way == 'run' || OTHER_HOLDERS.match?(code)))
        elsif way.start_with?('legacy') && uses?(code, text, INSTANCE_VARIABLE, %i[getinstancevariable])
          Bunraku.observe(:stateful, nil)
        end
      end

      def shared_state?(code, ruby)
        SHARED_STATE.match?(code) || uses?(code, ruby, GLOBAL, %i[getglobal setglobal])
      end

      # Such a word is most often in a string, which only the compiled code tells.
      def uses?(code, ruby, variable, operations)
        return false unless variable.match?(code)

        RubyVM::InstructionSequence.compile(ruby).to_a.flatten.each_cons(2).any? do |operation, name|
          operations.include?(operation) && variable.match?(name.to_s)
        end
      rescue SyntaxError
        true
      end

      def changeable_constant?(code)
        code.scan(CONSTANT).any? { |(value)| !UNCHANGING.match?(value) }
      end

      def own_state?(text, code)
        OWN_STATE.match?(code) && OWN_STATE.match?(code_of(PlainObjects.without_methods(text)).gsub(CONSTRUCTOR, ''))
      end
    end
  end
end

# frozen_string_literal: true

module Bunraku
  # A value that stays with the compiler, which answers for it.
  module Opaque
    include Partial
    include Exportable

    def to_s
      @text.dup
    end
    alias inspect to_s

    def to_json(*options)
      to_s.to_json(*options)
    end

    def encode_with(_coder)
      Bunraku.unsupported("a #{self.class} as YAML")
    end

    def ==(other)
      other.instance_of?(self.class) && Bunraku.ask(:equal, self, other)
    end

    def eql?(other)
      other.instance_of?(self.class) && other.to_s == @text
    end

    def hash
      @text.hash
    end

    def exported
      Bunraku.unsupported("a #{self.class} kept from an earlier call")
    end

    def method_missing(name, *arguments)
      found = Bunraku.ask(:member, self, name.to_s) if arguments.empty?
      found ? found.first : super
    end

    def respond_to_missing?(*)
      false
    end
  end

  # An opaque value that has an order and can be read from text, as a version or a time can.
  module Ordered
    include Comparable
    include Opaque

    def self.create(type, *arguments)
      Bunraku.ask(:function, :top, 'new', [Bunraku.ask(:type, type), *arguments], nil).first
    end

    def <=>(other)
      Bunraku.ask(:order, self, other)
    end
  end

  # An ordered value that stands for a number of seconds.
  module Temporal
    include Ordered

    def to_i
      Ordered.create('Integer', self)
    end

    def to_f
      Ordered.create('Float', self)
    end
  end
end

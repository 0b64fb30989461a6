# frozen_string_literal: true

# Expands the rules in grammar/ at random. README.md describes their notation.
class Grammar
  def initialize(files)
    sections = files.flat_map { |file| File.read(file, encoding: 'UTF-8').gsub(/^#.*\n/, '').split(/^== /).drop(1) }
    @rules = sections.to_h do |section|
      name, *lines = section.lines(chomp: true).reject(&:empty?)
      [name, lines.flat_map { |line| line.split(' ¦ ') }.flat_map { |choice| weighted(choice) }]
    end
  end

  # The files of one program, as paths and contents. They depend on nothing but the number.
  def program(number)
    @random = Random.new(number)
    @name = "n#{number}"
    @serial = 0
    expand('program', 9).tr('⏎', "\n").split(/^--- (.*)\n/).drop(1).each_slice(2).to_h
  end

  private

  def weighted(choice)
    weight, text = choice.match(/\A(?:(\d+)× )?(.*)\z/).captures
    [text.gsub('∅', '')] * (weight || 1).to_i
  end

  def expand(rule, depth)
    choices = @rules.fetch(rule)
    choice = depth.positive? ? choices.sample(random: @random) : choices.first
    choice.gsub(/`([A-Za-z]+)([,*]?)(\d?)`/) do
      name, repeat, limit = Regexp.last_match.captures
      fill(name, repeat, limit.empty? ? depth - 1 : limit.to_i)
    end
  end

  def fill(name, repeat, depth)
    return @name if name == 'me'
    return @name.capitalize if name == 'Me'
    return (@serial += 1).to_s if name == 'id'
    return expand(name, depth) if repeat.empty?

    Array.new(@random.rand(4)) { expand(name, depth) }.join(repeat == ',' ? ', ' : '⏎')
  end
end

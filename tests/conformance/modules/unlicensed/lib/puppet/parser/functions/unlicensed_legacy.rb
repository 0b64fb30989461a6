# frozen_string_literal: true

Puppet::Parser::Functions.newfunction(:unlicensed_legacy, type: :rvalue) { |_| 1 }

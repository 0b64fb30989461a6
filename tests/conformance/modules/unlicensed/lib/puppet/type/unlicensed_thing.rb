# frozen_string_literal: true

Puppet::Type.newtype(:unlicensed_thing) { newparam(:name) }

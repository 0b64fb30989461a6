# frozen_string_literal: true

Puppet::Type.newtype(:probe_capitals) { newparam(:keyName, namevar: true) }

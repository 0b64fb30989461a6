AllCops:
  TargetRubyVersion: 2.7
  NewCops: disable
  SuggestExtensions: false
  Exclude:
    - fuzz/target/**/*
    - target/**/*

Layout/LineLength:
  Max: 120

Metrics/AbcSize:
  Max: 25

Metrics/ClassLength:
  Max: 150

Metrics/CyclomaticComplexity:
  Max: 10

Metrics/MethodLength:
  Max: 15

Metrics/ModuleLength:
  Max: 150

Metrics/PerceivedComplexity:
  Max: 10

# The worker loads only what the compiler that started it, or the worker itself, has written.
Security/MarshalLoad:
  Exclude:
    - crates/bunraku-ruby/ruby/**/*

# These files reopen Puppet's namespaces and keep Puppet's names.
Style/Documentation:
  Exclude:
    - crates/bunraku-ruby/ruby/puppet/*

Naming/PredicateName:
  AllowedMethods:
    - has_variable?

Style/ClassAndModuleChildren:
  Exclude:
    - crates/bunraku-ruby/ruby/puppet/code_context.rb

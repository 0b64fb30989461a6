version: 5
hierarchy:
  - { name: Program, path: "%{trusted.certname}.yaml" }

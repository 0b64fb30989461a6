version: 5
hierarchy:
  - name: Common
    path: common.yaml
default_hierarchy:
  - name: Defaults
    path: defaults.yaml

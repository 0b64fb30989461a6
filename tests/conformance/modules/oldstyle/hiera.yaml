version: 4
datadir: data
hierarchy:
  - name: common
    backend: yaml

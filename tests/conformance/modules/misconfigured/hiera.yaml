version: 5
hierarchy:
  - name: Both
    path: a.yaml
    glob: "*.yaml"

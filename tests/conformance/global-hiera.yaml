version: 5
hierarchy:
  - name: Global
    path: global.yaml

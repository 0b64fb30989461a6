version: 5
hierarchy:
  - name: Program
    paths: ["%{trusted.certname}-high.yaml", "%{trusted.certname}-low.yaml"]

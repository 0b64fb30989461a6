version: 5
hierarchy:
  - name: Family
    paths: ["%{facts.nothing}/absent.yaml", "%{facts.os.family}.yaml"]
  - name: Shared
    glob: "{common,scalars}.y?ml"
  - name: JSON
    data_hash: json_data
    path: values.json

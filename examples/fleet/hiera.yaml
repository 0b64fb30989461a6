version: 5
hierarchy:
  - name: Site
    path: "site/%{facts.site}.yaml"
  - name: Common
    path: common.yaml

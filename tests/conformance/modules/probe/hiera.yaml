version: 5
hierarchy:
  - name: Ruby
    lookup_key: probe::backend
    uris: ["first://%{facts.os.name}", "second:x"]
    options: {family: "%{facts.os.family}"}
  - name: Puppet language
    data_hash: probe::data

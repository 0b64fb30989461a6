profile::base::packages: [chrony, curl, rsync]
profile::cache::analytics::topics:
  haproxykafka: edge.connections
  varnishkafka: edge.requests
profile::database::password: not-a-real-password

lookup_options:
  profile::database::password:
    convert_to: Sensitive

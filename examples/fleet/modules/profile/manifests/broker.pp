# @summary A Kafka broker.
class profile::broker {
  $tls = pki::certificate('broker', { 'profile' => 'server' })

  package { 'kafka': ensure => installed }
  -> file { '/etc/kafka/server.properties':
    content => @("END"),
      listeners=SSL://${facts['networking']['ip']}:9093
      ssl.keystore.location=${tls['chain']}
      | END
  }
  ~> service { 'kafka': ensure => running }
}

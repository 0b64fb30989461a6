# @summary Streams a cache's request logs to Kafka.
class profile::cache::analytics (Hash[String, String] $topics) {
  $topics.each |$service, $topic| {
    $tls = pki::certificate($service, { 'profile' => 'kafka_11' })

    kafka::producer { $service:
      topic   => $topic,
      options => {
        'compression.codec'        => 'snappy',
        'security.protocol'        => 'ssl',
        'ssl.certificate.location' => $tls['chain'],
        'ssl.key.location'         => $tls['key'],
      },
    }
  }
}

kafka::brokers: ['kafka1.sfo.example.org:9093']

kafka::brokers: ['kafka1.ams.example.org:9093']

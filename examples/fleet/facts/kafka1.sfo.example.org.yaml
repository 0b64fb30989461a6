networking: { fqdn: kafka1.sfo.example.org, ip: 192.0.2.21 }
site: sfo

networking: { fqdn: kafka1.ams.example.org, ip: 192.0.2.20 }
site: ams

networking: { fqdn: cache1.ams.example.org, ip: 192.0.2.11 }
site: ams

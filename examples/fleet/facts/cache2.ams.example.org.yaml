networking: { fqdn: cache2.ams.example.org, ip: 192.0.2.12 }
site: ams

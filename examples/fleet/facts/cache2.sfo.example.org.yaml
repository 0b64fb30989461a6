networking: { fqdn: cache2.sfo.example.org, ip: 192.0.2.15 }
site: sfo

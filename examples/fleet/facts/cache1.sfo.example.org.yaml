networking: { fqdn: cache1.sfo.example.org, ip: 192.0.2.14 }
site: sfo

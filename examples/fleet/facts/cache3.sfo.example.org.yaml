networking: { fqdn: cache3.sfo.example.org, ip: 192.0.2.16 }
site: sfo

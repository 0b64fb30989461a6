networking: { fqdn: web1.sfo.example.org, ip: 192.0.2.19 }
site: sfo

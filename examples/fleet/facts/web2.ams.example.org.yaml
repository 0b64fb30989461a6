networking: { fqdn: web2.ams.example.org, ip: 192.0.2.18 }
site: ams

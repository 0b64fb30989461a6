networking: { fqdn: web1.ams.example.org, ip: 192.0.2.17 }
site: ams

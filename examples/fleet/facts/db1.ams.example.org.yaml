networking: { fqdn: db1.ams.example.org, ip: 192.0.2.22 }
site: ams

networking: { fqdn: cache3.ams.example.org, ip: 192.0.2.13 }
site: ams

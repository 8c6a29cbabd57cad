apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: newsweave
spec:
  tls:
    - hosts: [news.example.com]
      secretName: newsweave-tls
  rules:
    - host: news.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: gateway, port: {name: http}}

apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: newsweave
  # For ingress-nginx. The services limit bodies themselves, and a stream must not wait in a buffer.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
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

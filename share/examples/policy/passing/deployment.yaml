apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: shop
  template:
    metadata:
      labels: *labels
    spec:
      securityContext:
        runAsNonRoot: true
      containers:
        - name: server
          image: registry.example.com/shop:1.4.2
          ports:
            - containerPort: 8080
          resources:
            limits:
              memory: 256Mi
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  selector:
    app.kubernetes.io/name: shop
  ports:
    - port: 80
      targetPort: 8080

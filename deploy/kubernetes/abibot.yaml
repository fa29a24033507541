apiVersion: apps/v1
kind: Deployment
metadata:
  name: abibot
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: abibot}
  template:
    metadata:
      labels: {app.kubernetes.io/name: abibot}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # A sidecar, which starts before abibot and stops after it.
        - name: proxy
          image: nginx:stable
          restartPolicy: Always
          ports:
            - {name: https, containerPort: 8443}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: proxy, mountPath: /etc/nginx/conf.d, readOnly: true}
            - {name: tls, mountPath: /etc/abibot/tls, readOnly: true}
            - {name: scratch, mountPath: /run, subPath: nginx-run}
            - {name: scratch, mountPath: /var/cache/nginx, subPath: nginx-cache}
      containers:
        - name: abibot
          image: abibot
          args: [serve, --listen, "0.0.0.0:8080", --state, /var/lib/abibot, --database, "postgresql://abibot@postgresql/abibot"]
          envFrom:
            - secretRef: {name: abibot}
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: postgresql, key: password}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Lets the Service stop sending deliveries here before the listener closes.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: "1", memory: 2Gi, ephemeral-storage: 20Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /var/lib/abibot, subPath: state}
            - {name: scratch, mountPath: /tmp, subPath: tmp}
      volumes:
        - name: proxy
          configMap: {name: proxy}
        - name: tls
          secret: {secretName: abibot-tls, defaultMode: 0440}
        # With the jobs in PostgreSQL, a pod keeps nothing but its cache.
        - name: scratch
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: abibot
spec:
  type: LoadBalancer
  selector: {app.kubernetes.io/name: abibot}
  ports:
    - {name: https, port: 443, targetPort: 8443}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: abibot
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: abibot}

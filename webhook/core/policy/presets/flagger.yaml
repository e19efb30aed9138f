# Flagger points an existing Service at the primary copy of its workload.
- kind: Service
  jsonPointers: [/spec/selector]
  ownedBy: [flagger]

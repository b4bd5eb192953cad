apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: TinkerbellTemplateConfig
metadata: {name: with-motd}
spec:
  template:
    version: "0.1"
    name: with-motd
    global_timeout: 6000
    tasks:
      - name: install
        worker: "{{.device_1}}"
        volumes: [/dev:/dev]
        actions:
          - name: stream
            image: 127.0.0.1/embedded/image2disk
            timeout: 600
            environment:
              IMG_URL: https://images.example.com/ubuntu-kube-1-34.gz
              DEST_DISK: "{{ index .Hardware.Disks 0 }}"
              COMPRESSED: "true"
          - name: write motd
            image: 127.0.0.1/embedded/writefile
            timeout: 90
            environment:
              DEST_DISK: "{{ formatPartition (index .Hardware.Disks 0) 2 }}"
              FS_TYPE: ext4
              DEST_PATH: /etc/motd
              CONTENTS: "This is {{ (index .Hardware.Interfaces 0).DHCP.IP.Address }}."
              UID: "0"
              GID: "0"
              MODE: "0644"
              DIRMODE: "0755"
          - name: reboot
            image: 127.0.0.1/embedded/reboot
            timeout: 90
            pid: host
            volumes: [/worker:/worker]

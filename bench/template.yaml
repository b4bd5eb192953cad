apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: TinkerbellTemplateConfig
metadata:
  name: custom
spec:
  template:
    version: "0.1"
    name: custom
    global_timeout: 6000
    tasks:
      - name: install
        worker: "{{.device_1}}"
        volumes:
          - /dev:/dev
        actions:
          - name: write the image
            image: 127.0.0.1/embedded/image2disk
            timeout: 600
            environment:
              IMG_URL: https://images.example.com/ubuntu-kube-1-34.gz
              DEST_DISK: "{{ index .Hardware.Disks 0 }}"
              COMPRESSED: "true"
          - name: write the address
            image: 127.0.0.1/embedded/writefile
            timeout: 90
            pid: host
            environment:
              DEST_DISK: "{{ formatPartition ( index .Hardware.Disks 0 ) 2 }}"
              DEST_PATH: /etc/address
              CONTENTS: "{{ (index .Hardware.Interfaces 0).DHCP.IP.Address }}"
              FS_TYPE: ext4
              UID: "0"
              GID: "0"
              MODE: "0644"
              DIRMODE: "0755"
          - name: reboot
            image: 127.0.0.1/embedded/reboot
            timeout: 90
            pid: host
            volumes:
              - /worker:/worker

command: [python3, "${here}/support.py", "${prompt}"]
probe: {lookup_order: {order_id: "1001"}}

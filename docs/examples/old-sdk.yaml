name: old-sdk
command: [old-sdk/bin/python, -Pm, sdk_version, --workspace, "${workspace}", --model, "${model}", --max-turns, "${max_turns}", --, "${prompt}"]
stopped_codes: [3]

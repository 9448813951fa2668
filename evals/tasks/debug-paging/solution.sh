sed -i '/ordered = sorted/,$d' feed.py
cat >> feed.py <<'EOF'
    ordered = sorted(posts, key=lambda post: (post.time, post.id), reverse=True)
    if cursor:
        ordered = [post for post in ordered if (post.time, post.id) < tuple(map(int, cursor.split()))]
    shown = ordered[:size]
    return shown, f"{shown[-1].time} {shown[-1].id}" if len(ordered) > size else None
EOF

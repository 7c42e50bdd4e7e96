def add_space(admin, slug, *, private=False, members=(), maintainers=(), **settings):
    space = admin.post("spaces/", 201, slug=slug, name=slug.title(), private=private, **settings)
    for role, people in (("member", members), ("maintainer", maintainers)):
        for person in people:
            admin.put(f"spaces/{slug}/members/{person.user.username}/", role=role)
    return space

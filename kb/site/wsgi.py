import os

from django.core.wsgi import get_wsgi_application

from kb.site.chunked import with_lengths

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kb.site.settings")

application = with_lengths(get_wsgi_application())

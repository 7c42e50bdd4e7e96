from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("kb", "0012_scopes_and_audiences")]

    operations = [migrations.RemoveField(model_name="indexentry", name="is_counted")]

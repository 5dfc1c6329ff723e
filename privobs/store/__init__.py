"""The database: schema, migrations, the queue of sites, results and evidence."""

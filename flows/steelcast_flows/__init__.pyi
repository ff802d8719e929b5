from .api import run as run
from .files.price_file import PriceFile as PriceFile
from .files.reader import read_table as read_table
from .report.charts import plot as plot
from .report.context import ReportContext as ReportContext
from .report.page import write_report as write_report
from .report.workbook import write_workbook as write_workbook
from .workspace import Workspace as Workspace
